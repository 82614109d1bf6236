"""Users' data: tables, LIBSVM files, npz files, arrays and data frames."""
