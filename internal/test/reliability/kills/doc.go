// Package kills tests what a world holds after its process gets SIGKILL.
package kills
