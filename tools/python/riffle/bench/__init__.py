"""`riffle bench`: what each defence costs, and how Riffle compares with Linux.

suite.py lists the benchmarks, compare.py measures them, and tables.py and plots.py show the report.
"""
