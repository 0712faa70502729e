"""From a study's runs to its outputs, through whichever questions and sections it has."""
