// Package home says where caches and records live: never in a workspace.
package home

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
)

// Cache returns the folder for what can be rebuilt, such as indexes and models.
func Cache() (string, error) {
	if dir := os.Getenv("BIZGUARD_HOME"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "cache"))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (set BIZGUARD_HOME): %w", err)
	}
	return filepath.Join(dir, "bizguard"), nil
}

// State returns the folder for records that must last, such as the journal and the quarantine.
func State() (string, error) {
	if dir := os.Getenv("BIZGUARD_HOME"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "state"))
	}
	if dir := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "bizguard"), nil
	}
	dir, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no state folder (set BIZGUARD_HOME): %w", err)
	}
	return filepath.Join(dir, ".local", "state", "bizguard"), nil
}

// Slug names the subfolder of a workspace, given its absolute root with links resolved.
func Slug(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Base(root) + "-" + hex.EncodeToString(sum[:6])
}
