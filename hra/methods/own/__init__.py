"""The methods that an analyst enters as data, and that a study stores."""
