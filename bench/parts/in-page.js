// Runs in the dashboard's page, where the timing is not blurred by the link to the browser.

const nextFrame = () => new Promise(requestAnimationFrame);

window.bench = {
  /** From the key press to the frame that shows another file's added line. */
  async nextFileMs() {
    const shownFile = () => {
      const text = document.querySelector('.editor.modified .view-lines')?.textContent;
      return document.querySelector('.line-insert') && /changed\s(\d+)/.exec(text)?.[1];
    };
    const before = shownFile();
    const began = performance.now();
    document.body.dispatchEvent(new KeyboardEvent('keydown', { key: ']', bubbles: true }));
    while (!shownFile() || shownFile() === before) {
      if (performance.now() - began > 10_000) throw new Error('The next file did not show.');
      await nextFrame();
    }
    return performance.now() - began;
  },

  /** The length of each frame during a quick scroll. */
  async scrollFramesMs(label) {
    const scroller = document.querySelector(`ul[aria-label="${label}"]`).parentElement;
    const frames = [];
    for (let last = await nextFrame(); frames.length < 300; last += frames.at(-1)) {
      scroller.scrollTop += 100;
      frames.push((await nextFrame()) - last);
    }
    if (scroller.scrollTop < 20_000) throw new Error('The timeline did not scroll.');
    return frames;
  },
};
