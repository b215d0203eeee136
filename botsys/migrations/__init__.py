"""Read the files of earlier formats, and play their models as earlier releases did."""
