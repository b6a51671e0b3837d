"""The default test: does what a base leaves of y depend on what it leaves of a candidate?"""
