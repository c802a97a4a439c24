package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"testing"

	"github.com/tilecast/tilecast/internal/testenv"
)

func TestOnlySettingsComeFromTheEnvironment(t *testing.T) {
	for name, value := range map[string]string{
		"SERVER": "http://127.0.0.1:1", "ADMIN_TOKEN": "admin", "NODE_TOKEN": "node", "DB": "a.db", "TRANSLATE": "false",
		"NAME": "rack-1", "USER": "ann", "PASSWORD": "secret", "YES": "true", "JSON": "true", "PNG": "a.png", "SKIP_LOST": "true", "REGION": "eu",
	} {
		t.Setenv("TILECAST_"+name, value)
	}
	parsed := func(args ...string) *commands {
		all, _, err := parse(t.Context(), args, console{io.Discard, io.Discard})
		if err != nil {
			t.Fatal(args, err)
		}
		return all
	}
	edit, play := parsed("admin", "users", "edit", "ID").Admin, parsed("play", "--game", "demo").Play
	backup, run := parsed("backup", "a.zip").Backup, parsed("run", "a.mrp").Run
	for what, holds := range map[string]bool{
		"a node takes its name":        parsed("node").Node.Name == "rack-1",
		"admin takes its token":        edit.AdminToken == "admin",
		"play takes its login":         play.Password == "secret",
		"backup takes its database":    backup.DB == "a.db",
		"run takes emulators' flags":   !run.Translate,
		"a user keeps their name":      edit.Users.Edit.Name == nil,
		"a reset makes a password":     parsed("admin", "users", "reset", "ID").Admin.Users.Reset.Password == "",
		"a deletion needs its consent": !parsed("admin", "users", "delete", "ID").Admin.Users.Delete.Yes,
		"the output is as asked":       !edit.JSON && !run.JSON && run.PNG == "",
		"a backup skips nothing":       !backup.SkipLost,
		"play has no node's region":    play.Region == "",
	} {
		if !holds {
			t.Errorf("it is not so that %s", what)
		}
	}
}

func TestSettingsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("TILECAST_TRUSTED_PROXIES", "::1, 10.0.0.0/8")
	t.Setenv("TILECAST_LOG_FORMAT", "json")
	t.Setenv("TILECAST_LOG_LEVEL", "warn")
	t.Setenv("TILECAST_GUESTS", "false")
	all, _, err := parse(t.Context(), []string{"serve"}, console{out: t.Output(), err: t.Output()})
	testenv.Must(t, err)
	var log bytes.Buffer
	all.Serve.logger(&log).Info("hidden")
	all.Serve.logger(&log).Warn("shown")
	if proxies := fmt.Sprint(all.Serve.controlFlags.config(console{}).TrustedProxies); proxies != "[::1/128 10.0.0.0/8]" || all.Serve.Guests || !json.Valid(log.Bytes()) {
		t.Errorf("got the proxies %s, guests %v and the log %s", proxies, all.Serve.Guests, &log)
	}
}

func TestSecretsLoseWhatTheirFilesHadAroundThem(t *testing.T) {
	t.Setenv("TILECAST_SERVER", "http://127.0.0.1:1")
	for _, name := range []string{"ADMIN_TOKEN", "NODE_TOKEN", "TURN_SECRET"} {
		t.Setenv("TILECAST_"+name, "\ufeffa secret \r")
	}
	for command, secrets := range map[string]func(*commands) []string{
		"control": func(all *commands) []string {
			return []string{all.Control.AdminToken, all.Control.NodeToken, all.Control.TURNSecret}
		},
		"node": func(all *commands) []string { return []string{all.Node.NodeToken} },
	} {
		all, _, err := parse(t.Context(), []string{command}, console{io.Discard, io.Discard})
		testenv.Must(t, err)
		for _, secret := range secrets(all) {
			if secret != "a secret" {
				t.Errorf("%s got %q", command, secret)
			}
		}
	}
}
