/** For a layer that opens: focuses its first field, or else itself. Never a button, so that a stray Enter confirms nothing. */
export function focusFirstField(event: Event): void {
  event.preventDefault();
  const layer = event.target as HTMLElement;
  (layer.querySelector<HTMLElement>('input:not([type=checkbox]), textarea') ?? layer).focus();
}
