// Carries released sliders to Python. It is on every page and sends each release until Python has
// heard it, so that neither a change of page nor a dropped connection can lose one.

const STATE = "data-test-connection-state";

class Courier {
  unheard = [];
  returns = 0;

  constructor() {
    this.app = document.querySelector(`[${STATE}]`);
    new MutationObserver(() => this.connectionChanged()).observe(this.app, { attributeFilter: [STATE] });
  }

  get connected() {
    return this.app.getAttribute(STATE) === "CONNECTED";
  }

  add(release) {
    this.unheard.push({ ...release, late: !this.connected });
    this.send();
  }

  // Also with nothing to carry: the server may have forgotten this page, and with it what to do
  // about the next thing that is typed.
  connectionChanged() {
    this.unheard = this.unheard.map((release) => ({ ...release, late: true }));
    this.returns += 1;
    this.send();
  }

  send() {
    const { session, unheard: releases, returns } = this;
    if (this.connected) this.component.setStateValue("post", { session, releases, returns });
  }

  update(component) {
    const { session, heard } = component.data;
    const forgotten = this.session !== undefined && this.session !== session;
    Object.assign(this, { component, session });
    this.unheard = this.unheard.slice(this.unheard.findIndex(({ ticket }) => ticket === heard) + 1);
    if (forgotten && this.unheard.length > 0) this.send();
  }
}

export default function (component) {
  (window.metricscopeCourier ??= new Courier()).update(component);
}
