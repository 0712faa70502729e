"""Everything that imports torch or touches RecBole's internals."""
