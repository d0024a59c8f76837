from .writing import write_csv as write_csv
from .writing import write_rows as write_rows
