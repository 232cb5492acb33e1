//go:build !darwin

package vault

import (
	"io/fs"
	"os"
)

func isDataless(fs.FileInfo) bool { return false }

func isDatalessFile(*os.File) bool { return false }
