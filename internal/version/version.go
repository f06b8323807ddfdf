// Package version names the release.
package version

// release is set by the linker for a release build.
var release = "0.1.0"

// Engine returns the version, which is part of every decision's fingerprint.
func Engine() string { return release }
