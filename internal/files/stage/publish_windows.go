package stage

import (
	"io/fs"
	"os"
)

// copyOwner does nothing: a file inherits its access rights from its directory.
func copyOwner(*os.File, fs.FileInfo) {}
