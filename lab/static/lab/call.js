// Calls a waiting subject back: a sound, and a flashing title while the tab is out of sight.

let sound = null;

/** Safari plays sound only from an audio context that a click or a key started. */
export function allowSound() {
  sound ??= new AudioContext();
  sound.resume();
}

export function soundIsOn() {
  sound ??= new AudioContext();
  return sound.state === "running";
}

export function beep() {
  allowSound();
  const [tone, volume] = [sound.createOscillator(), sound.createGain()];
  tone.frequency.value = 660;
  volume.gain.value = 0.15;
  tone.connect(volume).connect(sound.destination);
  tone.start();
  tone.stop(sound.currentTime + 0.4);
}

export function callBack(text) {
  beep();
  const title = document.title;
  const flashing = setInterval(() => {
    document.title = document.hidden && document.title !== text ? text : title;
    if (!document.hidden) clearInterval(flashing);
  }, 1000);
}
