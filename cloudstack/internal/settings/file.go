package settings

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFileBytes limits the files that the provider's arguments name.
const maxFileBytes = 1 << 20

// readText reads a UTF-8 or UTF-16 file as UTF-8. A leading ~ is the user's home directory.
func readText(path string) ([]byte, error) {
	if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fmt.Errorf("expanding the ~ of %s: %w", path, err)
		}
		path = filepath.Join(home, rest)
	}
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	text, err := io.ReadAll(io.LimitReader(decoded, maxFileBytes+1))
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB. Check that it is the right file",
			path, maxFileBytes>>20)
	}
	return text, err
}
