package simulator

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// guestData is an instance's user data.
type guestData struct {
	// userData is in Base64, with the template's merged in.
	userData   string
	registered *userData
	// variables is a Java map as it prints: "{a=1, b=2}".
	variables string
}

type userDataParams struct {
	UserData        string    `param:",max=1048576"`
	Registered      *userData `param:"userdataid,since"`
	UserDataDetails paramMap
}

// guestData combines the parameters with what is linked to the template.
func (p userDataParams) guestData(c *call, t *template) (guestData, error) {
	data := guestData{userData: p.UserData, registered: p.Registered}
	if variables := p.UserDataDetails.Merged(); len(variables) > 0 {
		pairs := each(slices.Sorted(maps.Keys(variables)),
			func(key string) string { return key + "=" + variables[key] })
		data.variables = "{" + strings.Join(pairs, ", ") + "}"
	}
	switch {
	case p.Registered != nil && p.UserData != "":
		return data, invalid("Both userdata and userdata ID inputs are not allowed, please provide only one")
	case p.Registered != nil:
		data.userData = p.Registered.data
	}
	text, err := c.decodeGuestData(data.userData)
	if err == nil && t.userData != nil {
		text, err = c.withTemplateData(t, text)
	}
	data.userData = base64.StdEncoding.EncodeToString(text)
	return data, err
}

func (s *Server) decodeGuestData(encoded string) ([]byte, error) {
	if limit := s.settingInt("vm.userdata.max.length"); int64(len(encoded)) > limit {
		return nil, invalid("User data has exceeded configurable max length : %d", limit)
	}
	text, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return nil, invalid("User data is not base64 encoded.")
	}
	return text, nil
}

func (s *Server) withTemplateData(t *template, own []byte) ([]byte, error) {
	linked, err := s.decodeGuestData(t.userData.data)
	switch {
	case len(own) == 0 || err != nil:
		return linked, err
	case t.userDataPolicy == "DENYOVERRIDE":
		return nil, internal("UserData input is not allowed here since template %s is configured to deny any userdata",
			t.name)
	case t.userDataPolicy == "APPEND":
		const part = "--part\r\nContent-Type: text/cloud-config\r\n\r\n%s\r\n"
		return fmt.Appendf(nil, "Content-Type: multipart/mixed; boundary=part\r\n\r\n"+part+part+"--part--\r\n", linked,
			own), nil
	}
	return own, nil
}

func resetUserDataForVirtualMachine(c *call, p struct {
	instanceParam
	userDataParams
}) (reply, error) {
	if err := c.checkInstance(p.VM); err != nil {
		return reply{}, err
	}
	if p.VM.state != instanceStopped {
		return reply{}, invalid("VM %s should be stopped to do UserData reset", p.VM)
	}
	data, err := p.guestData(c, p.VM.template)
	if err != nil {
		return reply{}, err
	}
	p.VM.guestData = data
	return one("virtualmachine", c.instanceReply(p.VM, instanceView{restricted: true})), nil
}

type keyPairParams struct {
	KeyPair  string
	KeyPairs []string
}

// keyDetails returns the details that hold the named key pairs of the account; none if none is named.
func (p keyPairParams) keyDetails(c *call, a *account) (map[string]string, error) {
	names := slices.Clone(p.KeyPairs)
	if p.KeyPair != "" {
		names = append(names, p.KeyPair)
	}
	if len(names) == 0 {
		return map[string]string{}, nil
	}
	keys := each(names, func(name string) *sshKeyPair { return c.findKeyPair(a, name) })
	// The server compares how many it found with how many were named, so a repeated one counts as missing.
	if slices.Contains(keys, nil) || len(slices.Compact(slices.Sorted(slices.Values(each(names, fold))))) < len(names) {
		return nil, invalid("Not all specified keypairs exist")
	}
	return map[string]string{
		detailKeyPairs:  strings.Join(names, ","),
		detailPublicKey: strings.Join(each(keys, func(k *sshKeyPair) string { return k.publicKey }), "\n"),
	}, nil
}

func resetSSHKeyForVirtualMachine(c *call, p struct {
	instanceParam
	ownerParams
	keyPairParams
}) (reply, error) {
	o, err := c.resolveOwner(p.ownerParams)
	if err != nil {
		return reply{}, err
	}
	if p.VM.state != instanceStopped {
		return reply{}, invalid("Vm %s should be stopped to do SSH Key reset", p.VM)
	}
	keys, err := p.keyDetails(c, o.account)
	if err != nil {
		return reply{}, err
	}
	if len(keys) == 0 {
		return reply{}, invalid("'keypair' or 'keypairs' must be specified")
	}
	maps.Copy(p.VM.details, keys)
	return c.instanceAnswer(p.VM), nil
}
