package tf

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
)

// maxUserData is the most that any server takes, in Base64 characters.
const maxUserData = 1 << 20

// DecodeUserData returns the content of user data, written as plain text or in Base64. What is valid Base64 is taken as
// that.
func DecodeUserData(written string) []byte {
	if content, err := base64.StdEncoding.DecodeString(strings.TrimSpace(written)); err == nil {
		return content
	}
	return []byte(written)
}

// EncodeUserData returns user data as the server stores it: in Base64 on one line.
func EncodeUserData(written string) string {
	return base64.StdEncoding.EncodeToString(DecodeUserData(written))
}

// ValidateUserData refuses user data that no server takes.
var ValidateUserData = Check(func(written string) string {
	if length := len(EncodeUserData(written)); length > maxUserData {
		return fmt.Sprintf("has %d characters in Base64, and CloudStack takes at most %d. Compress it with base64gzip",
			length, maxUserData)
	}
	return ""
})

// SameUserData suppresses a diff between the plain text and the Base64 of the same user data.
func SameUserData(_, old, planned string, _ *schema.ResourceData) bool {
	return old != "" && EncodeUserData(old) == EncodeUserData(planned)
}
