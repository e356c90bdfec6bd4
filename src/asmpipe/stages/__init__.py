"""The steps of a run that bring a method or a model to a dataset. workflow/scripts calls them."""
