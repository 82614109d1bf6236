"""The papers that come with boundkit. Each is written as a user would write one."""
