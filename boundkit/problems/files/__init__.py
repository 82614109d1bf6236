"""Users' data: LIBSVM files, tables, npz files, arrays and data frames."""
