"""How sure a figure is: intervals, paired tests, calibration, drift and slice searches."""
