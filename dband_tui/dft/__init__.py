"""DFT runs in (one reader for each code, moments, finding the site), and slabs out."""
