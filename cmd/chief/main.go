// Command chief is a chief of staff that lives in a folder of markdown.
package main

import (
	"os"

	"chief/internal/surface/cli"
)

func main() { os.Exit(cli.Main()) }
