package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"terraform-provider-cloudstack/cloudstack/internal/api"
)

const defaultConfigFile = "~/.cmk/config"

// readCloudMonkey takes the connection from a profile of a CloudMonkey file. Either argument may be empty.
func readCloudMonkey(path, profile string) (api.Config, error) {
	path = cmp.Or(path, defaultConfigFile)
	text, err := readText(path)
	if err != nil {
		return api.Config{}, fmt.Errorf("config: %w", err)
	}
	options := ini.LoadOptions{InsensitiveKeys: true, SpaceBeforeInlineComment: true, IgnoreContinuation: true}
	file, err := ini.LoadSources(options, text)
	if err != nil {
		// The parser's message quotes the line, which may hold a key.
		return api.Config{}, fmt.Errorf("config: %s is not an INI file. "+
			"Each line must be a [profile], a key = value or a comment", path)
	}
	// cmk keeps its own settings above the first section, and the older Python client in [core].
	general := func(key string) string {
		return cmp.Or(file.Section(ini.DefaultSection).KeysHash()[key], section(file, "core")[key])
	}
	profile = cmp.Or(profile, general("profile"))
	keys := section(file, profile)
	if keys == nil {
		profiles := slices.DeleteFunc(file.SectionStrings(),
			func(name string) bool { return section(file, name)["url"] == "" })
		switch {
		case len(profiles) == 0:
			return api.Config{}, fmt.Errorf("config: %s has no [profile] with a url. "+
				"Check that it is a CloudMonkey file, with LF or CRLF line ends", path)
		case profile == "":
			return api.Config{}, fmt.Errorf("profile: %s names no default profile. "+
				"Set profile to one of %q", path, profiles)
		}
		return api.Config{}, fmt.Errorf("profile: %s has no profile %q. "+
			"Set profile to one of %q", path, profile, profiles)
	}
	where := fmt.Sprintf(" in profile %q of the config file %s", profile, path)
	for _, key := range []string{"url", "apikey", "secretkey"} {
		if keys[key] == "" {
			return api.Config{}, fmt.Errorf("%s is missing%s. "+
				"Add it; a username and password cannot take the place of keys", key, where)
		}
	}
	verify := strings.ToLower(cmp.Or(keys["verifycert"], general("verifycert"), "true"))
	verifyKey, _ := ini.Empty().Section("").NewKey("verifycert", verify)
	verified, err := verifyKey.Bool()
	if err != nil {
		return api.Config{}, fmt.Errorf("config: verifycert in %s must be true or false, not %q", path, verify)
	}
	return api.Config{
		URL: keys["url"], APIKey: keys["apikey"], SecretKey: keys["secretkey"], Insecure: !verified,
		URLSource: "url" + where, KeySource: "apikey and secretkey" + where,
	}, nil
}

// section returns the keys of the section with that name, or else of one that differs in case or spaces; nil if there
// is none.
func section(file *ini.File, name string) map[string]string {
	var loose map[string]string
	for _, candidate := range file.Sections() {
		if candidate.Name() == name {
			return candidate.KeysHash()
		}
		if loose == nil && strings.EqualFold(strings.TrimSpace(candidate.Name()), name) {
			loose = candidate.KeysHash()
		}
	}
	return loose
}
