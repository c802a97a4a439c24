package stream

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/tilecast/tilecast/internal/transport"
	"github.com/tilecast/tilecast/proto/playpb"
)

const (
	heartbeatAfter = 2 * time.Second
	repeatAfter    = 5 * time.Millisecond
	// reportedWithin is how long a player may put off their report.
	reportedWithin = time.Second
	// maxUnseen is how long a game may go on while its picture does not get through.
	maxUnseen   = 500 * time.Millisecond
	maxUnechoed = 256
)

// ErrPicture marks an error of Flush that is the game's fault. The connection still works.
var ErrPicture = errors.New("the game's picture cannot be sent")

// Stream sends a stage to one connection. After the connection fails it sends nothing more, and Flush says why.
type Stream struct {
	conn  *transport.Conn
	stage *Stage
	role  playpb.Role
	err   error

	feed *feed
	// loner is a viewer who keeps a feed of their own, since they would hold up a shared one.
	loner bool
	// has holds the versions of the stage's values that were sent.
	has struct {
		pad, volume, vibration, prompt, checkout version
		sounds                                   map[int]version
	}
	// answers says that a joiner is shown the game's menus and messages, and prompted that one is open for them.
	answers, prompted bool
	wait              playpb.WaitReason
	unechoed          []echo
	clips             clipSender
	// samples is nil until the game has given some.
	samples *sampleSender

	window window
	budget budget
	// roomAt is when the window last had room.
	roomAt time.Time
	// behindSince is when a frame first had to wait. It is zero while none does.
	behindSince time.Time
	// sharing lets messages wait for those that follow at once, to share a packet with them.
	sharing   bool
	lastSent  time.Time
	bytesSent uint64
}

// echo is an input's number at the machine, and on the connection that it came by.
type echo struct{ machine, own uint32 }

// New welcomes the participant who said hello.
func New(conn *transport.Conn, stage *Stage, hello *playpb.Hello, welcome *playpb.Welcome) *Stream {
	s := &Stream{conn: conn, stage: stage, role: welcome.GetRole()}
	s.has.vibration, s.has.sounds = stage.vibration.version, map[int]version{}
	for channel, sound := range stage.sounds {
		if sound.value.Clip == nil {
			s.has.sounds[channel] = sound.version
		}
	}
	s.budget.set(hello.GetBytesPerSecond())
	newFeed(hello.GetCacheList(), s)
	stage.streams = append(stage.streams, s)
	s.send(&playpb.Down{Kind: &playpb.Down_Welcome{Welcome: welcome}})
	return s
}

// ResetPicture starts the picture stream again.
func (s *Stream) ResetPicture(cacheList []byte) {
	s.loner = true
	newFeed(cacheList, s)
}

// SetBudget sets the data saver. 0 lifts it.
func (s *Stream) SetBudget(bytesPerSecond uint32) {
	s.budget.set(bytesPerSecond)
}

// Echo has the first frame that follows an input say so. The machine and the connection each have their number for it.
func (s *Stream) Echo(machine, own uint32) {
	s.unechoed = append(s.unechoed[max(0, len(s.unechoed)-maxUnechoed):], echo{machine, own})
}

// LetAnswer says whether a joiner is shown the game's menus and messages.
func (s *Stream) LetAnswer(answers bool) {
	if s.answers != answers {
		s.answers, s.has.prompt = answers, 0
	}
}

// ShowWait says why the game stands still, if that has changed.
func (s *Stream) ShowWait(reason playpb.WaitReason) {
	if s.wait != reason {
		s.wait = reason
		s.send(&playpb.Down{Kind: &playpb.Down_Wait{Wait: &playpb.Wait{Reason: reason}}})
	}
}

// Tell sends a rare message of the session's, whatever room there is.
func (s *Stream) Tell(message *playpb.Down) {
	s.send(message)
}

// BlindAt is when the participant will have gone too long without seeing what the game does, unless a frame can be
// sent or a report comes. It is zero if nothing waits.
func (s *Stream) BlindAt() time.Time {
	since := s.behindSince
	if len(s.window.flights) > 0 {
		if overdue := s.window.flights[0].at.Add(reportedWithin); since.IsZero() || overdue.Before(since) {
			since = overdue
		}
	}
	if since.IsZero() {
		return since
	}
	return since.Add(maxUnseen + s.window.leastRoundTrip)
}

// SavesData reports whether the data saver holds the picture back.
func (s *Stream) SavesData() bool {
	return !s.behindSince.IsZero() && !s.budget.hasRoom(time.Now())
}

// Acknowledge takes the player's report.
func (s *Stream) Acknowledge(report *playpb.Report, gameTime time.Duration) {
	now := time.Now()
	s.window.acknowledge(report, now)
	// The room is for a player who pings but never acknowledges, and would grow the window's list.
	if report.GetPing() != 0 && len(s.window.flights) < windowBytes {
		s.sendHeartbeat(report.GetPing(), gameTime)
	}
}

// RoundTrip is the latest measured.
func (s *Stream) RoundTrip() time.Duration {
	return s.window.roundTrip
}

// TakeBytesSent returns the piece data sent since the last call.
func (s *Stream) TakeBytesSent() uint64 {
	bytes := s.bytesSent
	s.bytesSent = 0
	return bytes
}

// Flush sends what has changed and has room. It returns when to call again, if nothing happens sooner.
func (s *Stream) Flush(gameTime time.Duration) (again time.Time, err error) {
	now := time.Now()
	untilStill := s.stage.frame.value.Time + stillAfter - gameTime
	if untilStill <= 0 {
		s.stage.Refresh()
	}
	if s.window.hasRoom(now) {
		s.roomAt, s.sharing = now, true
		// The budget is checked once for picture and sound, so that neither can starve the other.
		if s.budget.hasRoom(now) {
			s.sendPad()
			s.sendFrame()
			s.sendSounds(gameTime)
			s.sendEffects()
		}
		s.sendNotices()
		s.sendQueued()
	}
	if s.feed.has == s.stage.frame.version {
		s.behindSince = time.Time{}
	} else if s.behindSince.IsZero() {
		s.behindSince = now
	}
	s.sendSamples(now)
	if now.Sub(s.lastSent) >= heartbeatAfter {
		s.sendHeartbeat(0, gameTime)
	}

	wait := heartbeatAfter - now.Sub(s.lastSent)
	if s.stage.cutscene.withheld {
		wait = min(wait, untilStill)
	}
	if !s.budget.hasRoom(now) {
		wait = min(wait, s.budget.repaidAt.Sub(now))
	}
	return now.Add(wait), cmp.Or(s.feed.err, s.err)
}

// End sends the last picture and notices, whatever room there is, and the reason.
func (s *Stream) End(end *playpb.End) {
	s.sendLast(&playpb.Down{Kind: &playpb.Down_End{End: end}})
}

// Move is as End, for a game that goes on at another node.
func (s *Stream) Move() {
	s.sendLast(&playpb.Down{Kind: &playpb.Down_Move{Move: &playpb.Move{}}})
}

// Leave parts the stream from its stage, which may be held for long.
func (s *Stream) Leave() {
	s.feed.remove(s)
	s.stage.streams = slices.DeleteFunc(s.stage.streams, func(other *Stream) bool { return other == s })
}

func (s *Stream) sendLast(message *playpb.Down) {
	s.stage.Refresh()
	s.sendPad()
	s.sendFrame()
	s.sendNotices()
	s.send(message)
}

func (s *Stream) sendPad() {
	if layout, changed := s.stage.pad.take(&s.has.pad); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Pad{Pad: &playpb.Pad{Layout: layout}}})
	}
}

// sendCoded sends a frame that the feed has coded. The machine had taken so many inputs when it drew that.
func (s *Stream) sendCoded(data []byte, taken uint32) {
	message := &playpb.Frame{Data: data}
	for len(s.unechoed) > 0 && s.unechoed[0].machine <= taken {
		message.Input, s.unechoed = s.unechoed[0].own, s.unechoed[1:]
	}
	s.sendPad()
	s.send(&playpb.Down{Kind: &playpb.Down_Frame{Frame: message}})
}

func (s *Stream) sendEffects() {
	if percent, changed := s.stage.volume.take(&s.has.volume); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Volume{Volume: &playpb.Volume{Percent: uint32(percent)}}})
	}
	if duration, changed := s.stage.vibration.take(&s.has.vibration); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Vibration{Vibration: &playpb.Vibration{Ms: Milliseconds(duration)}}})
	}
}

// sendNotices sends what is rare, and too important to wait for the data saver.
func (s *Stream) sendNotices() {
	s.sendPrompt()
	if s.role != playpb.Role_ROLE_HOST {
		return
	}
	if checkout, changed := s.stage.checkout.take(&s.has.checkout); changed {
		s.send(&playpb.Down{Kind: &playpb.Down_Checkout{Checkout: checkout}})
	}
	for _, kind := range s.stage.notices {
		s.send(&playpb.Down{Kind: &playpb.Down_Notice{Notice: &playpb.Notice{Kind: kind}}})
	}
	s.stage.notices = nil
}

func (s *Stream) sendPrompt() {
	prompt, changed := s.stage.prompt.take(&s.has.prompt)
	if !changed {
		return
	}
	if s.role != playpb.Role_ROLE_HOST && (!s.answers || IsEntry(prompt)) {
		prompt = &playpb.Prompt{}
	}
	open := prompt.GetKind() != playpb.PromptKind_PROMPT_KIND_UNSPECIFIED
	if open || s.prompted || s.role == playpb.Role_ROLE_HOST {
		s.prompted = open
		s.send(&playpb.Down{Kind: &playpb.Down_Prompt{Prompt: prompt}})
	}
}

func (s *Stream) sendHeartbeat(ping uint32, gameTime time.Duration) {
	heartbeat := &playpb.Heartbeat{Ping: ping, GameTimeMs: Milliseconds(gameTime)}
	s.send(&playpb.Down{Kind: &playpb.Down_Heartbeat{Heartbeat: heartbeat}})
}

func (s *Stream) send(message *playpb.Down) {
	if s.err != nil {
		return
	}
	now := time.Now()
	// Every message is repeated, not frames alone: one that is lost holds up those behind it.
	// On a congested link, though, it is our own bytes that cause the loss.
	var repeats []time.Duration
	if s.conn.Lossy() && !s.window.congested(now) {
		repeats = append(repeats, repeatAfter)
	}
	var sent transport.Sent
	sent, s.err = s.conn.Queue(message, repeats...)
	if !s.sharing {
		s.sendQueued()
	}
	if s.err != nil {
		return
	}
	s.window.add(sent, now)
	s.budget.spend(sent.Bytes, now)
	if sent.Repeated {
		s.budget.spend(sent.Bytes, now)
	}
	s.lastSent = now
	s.bytesSent += uint64(sent.Bytes)
}

func (s *Stream) sendQueued() {
	s.sharing = false
	s.err = cmp.Or(s.err, s.conn.Flush())
}

// Milliseconds converts a time for the wire.
func Milliseconds(d time.Duration) uint32 {
	return uint32(max(0, d.Milliseconds()))
}
