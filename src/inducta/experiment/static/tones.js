// The feedback tones. Nothing here waits for the sound to play, so a browser without audio goes on regardless.
const HIGH = 880, LOW = 294; // hertz; a phone's speaker gives little below this
const LENGTH = 0.15, RAMP = 0.004; // seconds

// Otherwise an iPhone's silent switch mutes the tones.
if (navigator.audioSession) navigator.audioSession.type = "playback";

const audio = window.AudioContext ? new AudioContext({ latencyHint: "interactive" }) : null;

// Browsers allow sound only after a gesture, which after a reload is the first answer.
for (const gesture of ["keydown", "pointerdown", "pointerup", "click"]) {
  addEventListener(gesture, () => audible() || audio?.resume().catch(() => {}), { capture: true });
}

export const audible = () => audio?.state === "running";

export function playTone(right, delay = 0) {
  if (!audio) return;
  const start = audio.currentTime + delay;
  const oscillator = new OscillatorNode(audio, { type: "triangle", frequency: right ? HIGH : LOW });
  const volume = new GainNode(audio, { gain: 0 });
  volume.gain.setTargetAtTime(0.3, start, RAMP).setTargetAtTime(0, start + LENGTH, RAMP);
  oscillator.connect(volume).connect(audio.destination);
  oscillator.start(start);
  oscillator.stop(start + LENGTH + 8 * RAMP);
}
