"""One module for each family of functions. Every function marked `@section` is run."""
