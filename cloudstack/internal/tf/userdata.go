package tf

import (
	"encoding/base64"
	"fmt"
	"strings"
)

// maxUserData is the most that any server takes, in Base64 characters.
const maxUserData = 1 << 20

// EncodeUserData returns user data, written as plain text or in Base64, as the server stores it: in Base64 on one line.
func EncodeUserData(written string) string {
	content, err := base64.StdEncoding.DecodeString(strings.TrimSpace(written))
	if err != nil {
		content = []byte(written)
	}
	return base64.StdEncoding.EncodeToString(content)
}

// ValidateUserData refuses user data that no server takes.
var ValidateUserData = Check(func(written string) string {
	if length := len(EncodeUserData(written)); length > maxUserData {
		return fmt.Sprintf("has %d characters in Base64, and CloudStack takes at most %d. Compress it with base64gzip", length, maxUserData)
	}
	return ""
})
