//go:build ruleguard

// Package gorules holds the rules of plain code that golangci-lint has no linter for.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

func assignmentInHeader(m dsl.Matcher) {
	m.Match(
		`if $*_ = $*_; $_ { $*_ }`,
		`if $*_ = $*_; $_ { $*_ } else { $*_ }`,
		`if $*_ = $*_; $_ { $*_ } else if $*_ { $*_ }`,
		`switch $*_ = $*_; { $*_ }`,
		`switch $*_ = $*_; $_ { $*_ }`,
	).Report("put the assignment on a line of its own")
}

func orOverErrors(m dsl.Matcher) {
	m.Match(`cmp.Or($first, $*_)`).
		Where(m["first"].Type.Is("error")).
		Report("return each error where it arises")
}
