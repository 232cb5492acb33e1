display_information:
  name: chief
  description: Your chief of staff
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: chief
oauth_config:
  scopes:
    bot: [chat:write, im:write, im:history, channels:history, groups:history, files:read]
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true
  event_subscriptions:
    bot_events: [message.im, message.channels, message.groups]
