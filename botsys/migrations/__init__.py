"""What it takes to open the files of earlier formats, and to play their models as they did."""
