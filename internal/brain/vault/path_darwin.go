package vault

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// pathOf asks the system where an open file is.
func pathOf(f *os.File) string {
	buffer := make([]byte, unix.PathMax)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(&buffer[0])
	if _, err := unix.FcntlInt(f.Fd(), unix.F_GETPATH, int(uintptr(unsafe.Pointer(&buffer[0])))); err != nil {
		return ""
	}
	return unix.ByteSliceToString(buffer)
}
