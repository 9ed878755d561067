"""What system tests share. conftest.py offers it as fixtures."""
