// Package fuzz has only tests: fuzz targets for the decoders of stored bytes and
// of backups. Most give their input a valid checksum, so that it gets past the
// checksum to the decoder.
package fuzz
