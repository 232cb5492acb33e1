package markdown

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
)

// A brief ends with a comment that holds a short sum of each of its lines. That
// tells its own lines from those that someone else wrote, even in the middle of a
// section, on any machine and with no other record.
const (
	markerOpen  = "<!-- chief:brief "
	MarkerClose = " -->"
	sumLength   = 5
)

func lineSum(line string) string {
	sum := sha256.Sum256([]byte(strings.TrimSpace(line)))
	return hex.EncodeToString(sum[:])[:sumLength]
}

// Marker returns the comment that claims the given lines above it.
func Marker(lines []string) string {
	marker := markerOpen
	for _, line := range lines {
		if line != "" {
			marker += lineSum(line)
		}
	}
	return marker + MarkerClose
}

// Generated returns the line of the note's Marker, or -1, and the lines that it claims.
func (d *Doc) Generated() (marker int, claimed map[int]bool) {
	for i := d.Body; i < len(d.Lines); i++ {
		if sums, ok := markerSums(d.Lines[i].Text); ok {
			return i, d.claim(sums, i)
		}
	}
	return -1, nil
}

// Claims reports whether a Marker was made with this line, whatever became of it.
func Claims(marker, line string) bool {
	sums, _ := markerSums(marker)
	return slices.Contains(sums, lineSum(line))
}

func markerSums(line string) (sums []string, ok bool) {
	rest, opens := strings.CutPrefix(line, markerOpen)
	if !opens {
		return nil, false
	}
	all, _, closes := strings.Cut(rest, MarkerClose)
	for ; len(all) >= sumLength; all = all[sumLength:] {
		sums = append(sums, all[:sumLength])
	}
	return sums, closes
}

// claim finds the most lines that have the sums in order, as near the marker as can
// be. A heading of the user's that reads like one of the brief's stays theirs.
func (d *Doc) claim(sums []string, marker int) map[int]bool {
	var lines []int
	var have []string
	for i := d.Body; i < marker; i++ {
		if sum := lineSum(d.Lines[i].Text); !d.Lines[i].Blank() && slices.Contains(sums, sum) {
			lines = append(lines, i)
			have = append(have, sum)
		}
	}
	common := make([][]int, len(have)+1)
	common[0] = make([]int, len(sums)+1)
	for i := range have {
		common[i+1] = make([]int, len(sums)+1)
		for j := range sums {
			common[i+1][j+1] = max(common[i][j+1], common[i+1][j])
			if have[i] == sums[j] {
				common[i+1][j+1] = common[i][j] + 1
			}
		}
	}
	claimed := map[int]bool{}
	for i, j := len(have), len(sums); i > 0 && j > 0; {
		switch {
		case have[i-1] == sums[j-1]:
			claimed[lines[i-1]] = true
			i--
			j--
		case common[i-1][j] > common[i][j-1]:
			i--
		default:
			j--
		}
	}
	return claimed
}
