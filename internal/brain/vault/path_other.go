//go:build !darwin

package vault

import (
	"fmt"
	"os"
)

// pathOf asks the system where an open file is.
func pathOf(f *os.File) string {
	target, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", f.Fd()))
	return target
}
