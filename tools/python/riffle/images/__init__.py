"""Writers of the images that the machine boots from. The same inputs give the same bytes."""
