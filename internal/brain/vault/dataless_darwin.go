package vault

import (
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// isDataless reports whether macOS has evicted the file's content. Reading it
// would block on a download.
func isDataless(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Flags&unix.SF_DATALESS != 0
}

func isDatalessFile(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && isDataless(info)
}
