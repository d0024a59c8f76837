from .csv_writing import write_csv as write_csv
