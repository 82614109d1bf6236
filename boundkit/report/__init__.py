"""Results as HTML, Markdown, LaTeX and figures."""
