from .exports import TABLES as TABLES
from .exports import marking_of as marking_of
from .exports import write_blocks as write_blocks
from .exports import write_card as write_card
from .workbook import export_factors as export_factors
from .workbook import export_figures as export_figures
from .workbook import figure_files as figure_files
