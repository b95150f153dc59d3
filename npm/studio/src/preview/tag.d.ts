// The types of `toolspan/preview`, which exports nothing: importing it defines the element.
declare global {
  interface HTMLElementTagNameMap {
    "toolspan-preview": HTMLElement;
  }
}

export {};
