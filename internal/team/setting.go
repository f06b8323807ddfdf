package team

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"bizguard/ingest/format/yamlnode"
	"bizguard/ingest/governance"
	"bizguard/internal/home"
	"bizguard/internal/problem"
)

// SettingFile is where a repository names its server.
const SettingFile = governance.Folder + "/" + governance.ServerFile

// Setting is the content of SettingFile.
type Setting struct {
	URL string
	// Repository is the name on the server, if the origin's is not.
	Repository string
}

// ParseSetting reads SettingFile strictly.
func ParseSetting(text []byte) (setting Setting, err error) {
	documents, problems := yamlnode.Parse(SettingFile, text)
	if len(problems) > 0 {
		return setting, problem.List(problems)
	}
	fault := problem.Problem{Code: CodeBadSetting, File: SettingFile, Message: `it lacks "url"`, Remedy: "Write `url: https://HOST`."}
	for _, document := range documents {
		for _, field := range document.Pairs() {
			switch field.Key {
			case "url":
				setting.URL, err = Address(field.Value.Text())
			case "repository":
				setting.Repository = field.Value.Text()
				err = validName(setting.Repository)
			default:
				err = fmt.Errorf(`the key %q is neither "url" nor "repository"`, field.Key)
			}
			if err != nil {
				fault.Line, fault.Message = field.Line, err.Error()
				return Setting{}, fault
			}
		}
	}
	if setting.URL == "" {
		return Setting{}, fault
	}
	return setting, nil
}

// Address returns the one spelling of a server's URL under which a sign-in is kept.
func Address(text string) (string, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		// The text is not repeated: it may hold a token by mistake.
		return "", errors.New("a server's address has the form https://HOST[:PORT][/PATH], without credentials")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host) + strings.TrimRight(u.EscapedPath(), "/"), nil
}

// signIn is what is kept of one server, in a file of its own that only the user can read.
type signIn struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

func signInFile(address string) (string, error) {
	state, err := home.State()
	return filepath.Join(state, "servers", url.QueryEscape(address)+".json"), err
}

// SignIn tries a token, which may be empty, and records that the user trusts the server with their sources.
func SignIn(ctx context.Context, url, token string) (address string, err error) {
	if address, err = Address(url); err != nil {
		return "", err
	}
	if _, err := NewClient(address, token).Repositories(ctx); err != nil {
		return "", err
	}
	file, err := signInFile(address)
	if err != nil {
		return "", err
	}
	data, err := json.Marshal(signIn{address, token})
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o700)); err != nil {
		return "", err
	}
	return address, os.WriteFile(file, data, 0o600)
}

// SignOut forgets an address and its token.
func SignOut(url string) error {
	address, err := Address(url)
	if err != nil {
		return err
	}
	file, err := signInFile(address)
	if err != nil {
		return err
	}
	if err := os.Remove(file); errors.Is(err, fs.ErrNotExist) {
		return notSignedIn(address)
	} else if err != nil {
		return err
	}
	return nil
}

func notSignedIn(address string) error {
	return problem.Problem{
		Code: CodeNotSignedIn, Message: "you have not signed in to " + address,
		Remedy: "If you trust it with this repository's sources, run `bizguard login " + address + "`.",
	}
}

func storedToken(address string) (token string, signedIn bool, err error) {
	file, err := signInFile(address)
	if err != nil {
		return "", false, err
	}
	var stored signIn
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if err != nil {
		return "", false, fmt.Errorf("the sign-in to %s cannot be read; run `bizguard login` again: %w", address, err)
	}
	return stored.Token, stored.URL == address, nil
}
