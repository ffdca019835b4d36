/** The service that answers a client's requests. */
export interface Provider {
  /** The kind of route, as the client's logs name it. */
  route: string;
  /** The provider's host, or the name of its cloud. It holds no credential, so it can be shown and stored. */
  name: string;
  /** The provider is the models' own maker, whose API accepts everything that the client can send. */
  isOwn: boolean;
}
