package apk

import (
	"archive/zip"
	"crypto"
	_ "crypto/sha1" // Old APKs list their files by it.
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

const jarManifestName = "META-INF/MANIFEST.MF"

var jarDigests = map[string]crypto.Hash{
	"sha1-digest": crypto.SHA1, "sha-1-digest": crypto.SHA1,
	"sha-256-digest": crypto.SHA256, "sha-384-digest": crypto.SHA384, "sha-512-digest": crypto.SHA512,
}

type jarEntry struct {
	hash   crypto.Hash
	digest string
}

// checkJARSignature is for scheme v1. It compares every file with the signed list, and leaves the list's own signature to the device.
func checkJARSignature(files []*zip.File, byName map[string]*zip.File) error {
	i := slices.IndexFunc(files, func(file *zip.File) bool {
		stem, isSignature := strings.CutSuffix(file.Name, ".SF")
		return isSignature && path.Dir(stem) == "META-INF" &&
			(byName[stem+".RSA"] != nil || byName[stem+".EC"] != nil || byName[stem+".DSA"] != nil)
	})
	if i < 0 || byName[jarManifestName] == nil {
		return ErrUnsigned
	}
	signature, err := readManifestFile(files[i])
	if err != nil {
		return err
	}
	// This line keeps Android from falling back on the weaker scheme.
	if strings.Contains(string(signature), "\nX-Android-APK-Signed:") {
		return damaged("it was repacked after it was signed; align it first, and then sign it")
	}
	list, err := readManifestFile(byName[jarManifestName])
	if err != nil {
		return err
	}
	entries := parseJARManifest(string(list))
	for _, file := range files {
		entry, listed := entries[file.Name]
		delete(entries, file.Name)
		if !listed {
			if strings.HasPrefix(file.Name, "META-INF/") || strings.HasSuffix(file.Name, "/") {
				continue
			}
			return damaged("%.80q was added after it was signed", file.Name)
		}
		hash := entry.hash.New()
		if err := unpack(hash, file); err != nil {
			return err
		}
		if base64.StdEncoding.EncodeToString(hash.Sum(nil)) != entry.digest {
			return damaged("%.80q was changed after it was signed", file.Name)
		}
	}
	if len(entries) > 0 {
		return damaged("files were taken out of it after it was signed")
	}
	return nil
}

func parseJARManifest(text string) map[string]jarEntry {
	// A line that begins with a space goes on from the one before.
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n ", "")
	entries, name := map[string]jarEntry{}, ""
	for line := range strings.SplitSeq(text, "\n") {
		key, value, _ := strings.Cut(line, ": ")
		key = strings.ToLower(key)
		if key == "name" || line == "" {
			name = value
		} else if hash, isDigest := jarDigests[key]; isDigest && name != "" {
			entries[name] = jarEntry{hash, value}
		}
	}
	return entries
}
