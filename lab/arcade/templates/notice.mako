<%inherit file="page.mako"/>
<%def name="heading()">${title}</%def>

<p>${text}</p>
<p>${self.all_games()}</p>
