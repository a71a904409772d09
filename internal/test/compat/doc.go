// Package compat has only tests: that files written in each format version still
// open, whole. The files in testdata are never regenerated once released.
package compat
