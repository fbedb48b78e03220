package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const savedByCmk = `prompt     = 🐱
asyncblock = true
verifycert = true
profile    = lab

[localcloud]
url       = http://localhost:8080/client/api
username  = admin
apikey    =
secretkey =

[lab]
url       = https://lab.example.com/client/api
password  = a#b;c\
apikey    = key-1_A
secretkey = secret-2_B
`

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestCloudMonkeyFileAsPeopleSaveIt(t *testing.T) {
	crlf := strings.ReplaceAll(savedByCmk, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(crlf)
		require.NoError(t, err)
		return text
	}
	for name, content := range map[string]string{
		"cmk":             savedByCmk,
		"CRLF":            crlf,
		"UTF-8 BOM":       "\ufeff" + crlf,
		"UTF-16 LE":       utf16(unicode.LittleEndian),
		"UTF-16 BE":       utf16(unicode.BigEndian),
		"Windows-1252":    strings.Replace(crlf, "🐱", "caf\xe9", 1),
		"no last newline": strings.TrimSpace(savedByCmk),
		"capitals": strings.NewReplacer("apikey", "ApiKey", "[lab]", "[ Lab ]", "url", "URL").
			Replace(savedByCmk),
		"quotes":        strings.Replace(savedByCmk, "key-1_A", `"key-1_A"`, 1),
		"comments":      "# mine\n" + strings.Replace(savedByCmk, "key-1_A", "key-1_A  ; rotated", 1),
		"indented":      strings.ReplaceAll(savedByCmk, "\n", " \n\t"),
		"Python client": "[core]\n" + savedByCmk,
	} {
		for _, profile := range []string{"lab", ""} {
			config, err := readCloudMonkey(save(t, content), profile)
			require.NoError(t, err, name)
			assert.Equal(t, []string{"https://lab.example.com/client/api", "key-1_A", "secret-2_B"},
				[]string{config.URL, config.APIKey, config.SecretKey}, name)
			assert.False(t, config.Insecure, name)
		}
	}
}

func TestCloudMonkeyVerifycert(t *testing.T) {
	off := strings.Replace(savedByCmk, "verifycert = true", "verifycert = False", 1)
	for content, insecure := range map[string]bool{
		off: true, savedByCmk + "verifycert = no": true, off + "verifycert = true": false,
	} {
		config, err := readCloudMonkey(save(t, content), "lab")
		require.NoError(t, err)
		assert.Equal(t, insecure, config.Insecure, content)
	}
}

func TestCloudMonkeyFileInHome(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	require.NoError(t, os.Mkdir(filepath.Join(home, ".cmk"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(home, ".cmk", "config"), []byte(savedByCmk), 0o600))
	for _, path := range []string{"~/.cmk/config", ""} {
		config, err := readCloudMonkey(path, "lab")
		require.NoError(t, err)
		assert.Equal(t, "key-1_A", config.APIKey)
	}
}

func TestCloudMonkeyMistakes(t *testing.T) {
	for _, c := range []struct{ content, profile, message string }{
		{savedByCmk, "prod", `has no profile "prod". Set profile to one of ["localcloud" "lab"]`},
		{"", "lab", "has no [profile] with a url"},
		{strings.ReplaceAll(savedByCmk, "\n", "\r"), "lab", "with LF or CRLF line ends"},
		{strings.Replace(savedByCmk, "profile    = lab", "", 1), "",
			`names no default profile. Set profile to one of ["localcloud" "lab"]`},
		{savedByCmk, "localcloud", `apikey is missing in profile "localcloud"`},
		{savedByCmk + "verifycert = perhaps", "lab", `must be true or false, not "perhaps"`},
		{savedByCmk + "secretkey secret-2_B", "lab", "is not an INI file"},
		{savedByCmk + strings.Repeat("\n", maxFileBytes), "lab", "larger than the limit of 1 MiB"},
	} {
		_, err := readCloudMonkey(save(t, c.content), c.profile)
		require.ErrorContains(t, err, c.message)
		assert.NotContains(t, err.Error(), "secret-2_B")
	}
	_, err := readCloudMonkey(filepath.Join(t.TempDir(), "absent"), "lab")
	assert.ErrorContains(t, err, "config: open ")
}
