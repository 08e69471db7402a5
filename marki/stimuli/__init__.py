"""Files and generated figures become labelled slides."""
