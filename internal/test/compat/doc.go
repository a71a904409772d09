// Package compat has only tests: that files written in each format version still
// open, whole, and that today's code works together with the first release.
//
// The files in testdata are never regenerated once released. The tests that are
// named TestRelease run only under scripts/test-release.sh, which builds that release.
package compat
