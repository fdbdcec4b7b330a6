"""The balloon task of Lejuez and others (2002), pumping freely or naming the pumps first."""
