"""summary.csv, the HTML pages and the tables for the terminal."""
