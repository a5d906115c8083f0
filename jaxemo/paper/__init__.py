"""The WMMSSL paper's study from one configuration: its tables, figures and claims."""
