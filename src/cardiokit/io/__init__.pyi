from .formats.wfdb_marks import read_annotations as read_annotations
from .formats.wfdb_marks import write_annotations as write_annotations
from .recordings import open_leads as open_leads
from .recordings import open_recording as open_recording
from .tables.reading import read_table as read_table
